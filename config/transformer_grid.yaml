# The row transformer on 100 grids of 100-361 nodes, sized for a laptop.
runner: GranRunner
exp_dir: exp/transformer
seed: 1234
dataset:
  name: grid
  split: shuffled
  node_order: cuthill_mckee
model:
  name: RowTransformer
  max_num_nodes: 400
  num_layers: 2
  feedforward_dim: 128
  dropout: 0.0
  num_mix_component: 4
  context_window: 24  # One diagonal of the widest grid, and a little more
train:
  optimizer: AdamW
  lr: 3.0e-3
  beta2: 0.98
  wd: 0.01
  warmup_steps: 200
  clip_grad_norm: 1.0
  lr_schedule: cosine
  batch_size: 2
  max_epoch: 250
  display_iter: 500
  valid_epoch: 25
  snapshot_epoch: 50
test:
  # The dev loss is lowest early on, because later the model learns which shapes it was shown.
  snapshot: last
  num_test_gen: 100
  batch_size: 100
