# A TU data set's own classes. For another, set dataset.name=ENZYMES and so on.
runner: ClassifierRunner
exp_dir: exp/classifier
seed: 1234
dataset:
  name: PROTEINS
  data_path: data/
  split: shuffled
  node_order: stored
model:
  name: GraphClassifier
  task: graph_label
  layer: GraphSAGE
  dropout: 0.2
train:
  optimizer: AdamW
  lr: 3.0e-3
  wd: 0.01
  warmup_steps: 20
  batch_size: 32
  max_epoch: 100
  lr_schedule: fitted
  lr_decay: 0.3
  lr_decay_epoch: [60, 85]
  display_iter: 200
  valid_epoch: 2
