description: The nine models with which ARTS was introduced.
source: Xing et al. 2020
tables:
  Models:
    title: The published figures are scored from the predictions that the authors released.
    columns:
      - {title: Laptop original rows, data: laptop, score: original}
      - {title: all rows, data: laptop, score: accuracy}
      - {title: ARS, data: laptop, score: ars}
      - {title: Restaurant original rows, data: restaurant, score: original}
      - {title: all rows, data: restaurant, score: accuracy}
      - {title: ARS, data: restaurant, score: ars}
    rows:
      - {name: MemNet, recipe: memnet, published: [64.42, 53.86, 16.93, 75.18, 58.98, 21.52]}
      - {name: GatedCNN, recipe: gated_cnn, published: [65.67, 49.28, 10.34, 76.96, 56.57, 13.12]}
      - {name: AttLSTM, recipe: att_lstm, published: [67.55, 48.59, 9.87, 75.98, 55.35, 14.64]}
      - {name: TD-LSTM, recipe: td_lstm, published: [68.03, 56.69, 22.57, 78.12, 64.96, 30.18]}
      - {name: GCN, recipe: gcn, published: [72.41, 56.69, 19.91, 77.86, 63.85, 24.73]}
      - {name: BERT-Sent, recipe: bert_sent, published: [73.04, 54.40, 17.40, 80.62, 53.31, 10.89]}
      - {name: CapsBERT, recipe: caps_bert, published: [77.12, 59.46, 25.86, 83.48, 77.79, 55.36]}
      - {name: BERT, recipe: bert_xu, published: [77.59, 71.82, 50.94, 83.04, 77.05, 54.82]}
      - {name: BERT-PT, recipe: bert_pt, published: [78.53, 73.36, 53.29, 86.70, 80.71, 59.29]}
