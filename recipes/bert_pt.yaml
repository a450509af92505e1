# causalnlp run bert_pt
description: BERT-PT (Xu et al. 2019), which was post-trained on the domain's reviews.
extends: bert_xu
backbone: {model: activebus/BERT-PT_laptop}
per_data:
  restaurant:
    backbone: {model: activebus/BERT-PT_rest}
