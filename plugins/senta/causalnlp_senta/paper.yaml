description: SENTA, which debiases aspect sentiment by a backdoor adjustment.
source: Bi et al. 2021
tables:
  2:
    title: Accuracy on the original test set (Ori) and on all of ARTS (Change).
    columns:
      - {title: Laptop Ori, data: laptop, score: original}
      - {title: Change, data: laptop, score: accuracy}
      - {title: drop, data: laptop, score: original, less: accuracy}
      - {title: Restaurant Ori, data: restaurant, score: original}
      - {title: Change, data: restaurant, score: accuracy}
      - {title: drop, data: restaurant, score: original, less: accuracy}
    rows:
      - {name: BERT, recipe: senta_paper_plain, published: [75.07, 63.71, 11.36, 82.50, 73.37, 9.13]}
      - {name: BERT-Distill, recipe: distill_paper, also: [distill], published: [75.54, 65.64, 9.90, 81.61, 71.53, 10.08]}
      - {name: BERT-SENTA, recipe: senta_paper, also: [senta], published: [75.08, 67.23, 7.85, 83.30, 77.30, 6.00]}
      - {name: BERT-PT, recipe: bert_pt, published: [80.25, 71.82, 8.43, 86.60, 80.99, 5.61]}
      - {name: BERT-PT-Distill, recipe: distill_pt, published: [79.62, 66.17, 13.45, 85.71, 80.82, 4.89]}
      - {name: BERT-PT-SENTA, recipe: senta_pt, published: [80.88, 74.16, 6.72, 86.34, 80.91, 5.43]}
  3:
    title: Accuracy on RevNon. The paper's figures for SENTA repeat those of Change in Table 2, so they are no target.
    columns:
      - {title: Laptop, data: laptop, score: revnon}
      - {title: Restaurant, data: restaurant, score: revnon}
    rows:
      - {name: BERT, recipe: senta_paper_plain, published: [65.93, 75.45]}
      - {name: BERT-SENTA, recipe: senta_paper, published: [67.23, 77.31]}
      - {name: BERT-PT, recipe: bert_pt, published: [72.59, 80.74]}
      - {name: BERT-PT-SENTA, recipe: senta_pt, published: [74.16, 80.91]}
