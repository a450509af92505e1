# causalnlp run distill_paper
description: Distill (Bi et al. 2021) on BERT, with SENTA's schedule.
extends: senta_paper
interventions: [distill]
