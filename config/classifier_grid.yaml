# Tell finished grids from cut-off prefixes of their node order.
runner: ClassifierRunner
exp_dir: exp/classifier
seed: 1234
dataset:
  name: grid
  split: shuffled
  node_order: cuthill_mckee
model:
  name: GraphClassifier
  task: complete_graph_label
  layer: GraphSAGE
  hidden_dim: 32
train:
  optimizer: AdamW
  lr: 3.0e-3
  warmup_steps: 20
  batch_size: 8
  max_epoch: 100
  lr_schedule: fitted
  lr_decay: 0.3
  lr_decay_epoch: [60, 85]
  display_iter: 100
  valid_epoch: 10
