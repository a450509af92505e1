# causalnlp run senta_paper_plain
description: Plain BERT with SENTA's schedule. It is the first stage of senta_paper.
extends: senta_paper
interventions: []
