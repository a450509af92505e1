description: DINER, which debiases aspect sentiment by multi-variable causal inference.
source: Wu et al. 2024
tables:
  1:
    title: All models on ARTS.
    columns:
      - {title: Laptop Acc., data: laptop, score: accuracy}
      - {title: F1-score, data: laptop, score: macro_f1}
      - {title: ARS, data: laptop, score: ars}
      - {title: Restaurant Acc., data: restaurant, score: accuracy}
      - {title: F1-score, data: restaurant, score: macro_f1}
      - {title: ARS, data: restaurant, score: ars}
    rows:
      - {name: MemNet, recipe: memnet, published: [null, null, 16.93, null, null, 21.52]}
      - {name: GatedCNN, recipe: gated_cnn, published: [null, null, 10.34, null, null, 13.12]}
      - {name: AttLSTM, recipe: att_lstm, published: [null, null, 9.87, null, null, 14.64]}
      - {name: TD-LSTM, recipe: td_lstm, published: [null, null, 22.57, null, null, 30.18]}
      - {name: GCN, recipe: gcn, published: [null, null, 19.91, null, null, 24.73]}
      - name: BERT-Sent
        recipe: bert_sent
        published: [null, null, 14.70, null, null, 10.89]
        note: the predictions that Xing et al. released have an ARS of 17.40 on laptop.
      - {name: CapsBERT, recipe: caps_bert, published: [null, null, 25.86, null, null, 55.36]}
      - {name: BERT-PT, recipe: bert_pt, published: [null, null, 53.29, null, null, 59.29]}
      - {name: GraphMerge, recipe: graph_merge, published: [null, null, 52.90, null, null, 57.46]}
      - {name: NADS, recipe: nads, published: [null, null, 58.77, null, null, 64.55]}
      - {name: SENTA, recipe: senta_paper, published: [67.23, null, null, 77.30, null, null]}
      - {name: PT-SENTA, recipe: senta_pt, published: [74.16, null, null, 80.91, null, null]}
      - name: ChatGPT
        recipe: prompted
        published: [68.89, 56.22, 46.39, 79.21, 61.33, 45.01]
        source: Wu et al. 2024, with ChatGPT
        note: ours is flan-t5-base.
      - {name: BERT (Xing et al.), recipe: bert_xu, published: [null, null, 50.94, null, null, 54.82]}
      - {name: BERT, recipe: bert, published: [70.43, 66.55, 49.53, 78.56, 69.35, 57.86]}
      - {name: DINER (BERT), recipe: diner, published: [72.56, 68.40, 53.76, 80.69, 72.79, 62.23]}
      - {name: RoBERTa (Ma et al.), published: [73.57, 69.26, null, 79.08, 72.79, null]}
      - {name: RoBERTa, recipe: roberta, published: [74.96, 72.16, 56.27, 79.26, 70.47, 59.96]}
      - {name: DINER (RoBERTa), recipe: diner_roberta, published: [76.51, 73.27, 59.40, 82.46, 76.92, 64.02]}
  2:
    title: Accuracy on each variant, with RoBERTa.
    columns:
      - {title: RevTgt, score: revtgt}
      - {title: RevNon, score: revnon}
      - {title: AddDiff, score: adddiff}
      - {title: Original, score: original}
    rows:
      - {name: Laptop Vanilla, recipe: roberta, data: laptop, published: [62.45, 85.93, 76.33, 80.41]}
      - {name: Laptop DINER, recipe: diner_roberta, data: laptop, published: [65.02, 86.67, 78.06, 81.19]}
      - {name: Restaurant Vanilla, recipe: roberta, data: restaurant, published: [64.06, 82.66, 83.48, 85.18]}
      - {name: Restaurant DINER, recipe: diner_roberta, data: restaurant, published: [70.69, 83.56, 86.07, 87.32]}
  3:
    title: Accuracy with each side branch, with RoBERTa.
    columns: &accuracy
      - {title: Laptop, data: laptop, score: accuracy}
      - {title: Restaurant, data: restaurant, score: accuracy}
    rows:
      - {name: Vanilla, recipe: roberta, also: [diner_ablation_vanilla], published: [74.96, 79.26]}
      - {name: Review + NWGM, recipe: diner_ablation_nwgm, published: [75.44, 81.02]}
      - {name: Review + IPW, recipe: diner_ablation_ipw, published: [75.50, 81.19]}
      - {name: Review + IPW + TDE, recipe: diner_ablation_tde, published: [75.92, 81.78]}
      - {name: Aspect + counterfactual inference, recipe: diner_ablation_aspect, published: [75.23, 80.51]}
      - {name: DINER, recipe: diner_roberta, published: [76.51, 82.46]}
  4:
    title: Accuracy with each fusion, with RoBERTa.
    columns: *accuracy
    rows:
      - {name: MUL-Vanilla, recipe: diner_fusion_mul_vanilla, published: [53.01, 65.52]}
      - {name: MUL-sigmoid, recipe: diner_fusion_mul_sigmoid, published: [63.72, 76.35]}
      - {name: MUL-tanh, recipe: diner_fusion_mul_tanh, published: [52.10, 61.36]}
      - {name: SUM-Vanilla, recipe: diner_fusion_sum_vanilla, published: [74.32, 80.14]}
      - {name: SUM-sigmoid, recipe: diner_fusion_sum_sigmoid, published: [75.97, 81.76]}
      - {name: SUM-tanh, recipe: diner_roberta, also: [diner_fusion_sum_tanh], published: [76.51, 82.46]}
