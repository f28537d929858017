# GRAN on 100 grids of 100-361 nodes, sized for a laptop.
# The paper's recipe is paper/gran_grid.yaml.
runner: GranRunner
exp_dir: exp/GRAN
seed: 1234
dataset:
  name: grid
  split: shuffled
  node_order: cuthill_mckee
  num_subgraph_batch: 12
  num_valid_subgraph: 400
model:
  name: GRANMixtureBernoulli
  max_num_nodes: 400
  hidden_dim: 32
  attention_dim: 32
  num_GNN_layers: 5
  num_mix_component: 4
  context_window: 44  # Two diagonals of the widest grid, and a little more
  relative_rows: true
  learned_stop: true
train:
  optimizer: AdamW
  lr: 2.0e-3
  beta2: 0.98
  wd: 0.01
  warmup_steps: 200
  clip_grad_norm: 1.0
  batch_size: 5
  max_epoch: 700
  lr_schedule: fitted
  lr_decay: 0.3
  lr_decay_epoch: [400, 530, 620, 670]
  display_iter: 500
  valid_epoch: 50
  snapshot_epoch: 100
test:
  # The dev loss is lowest in mid-training, but far more of the last snapshot's samples are grids.
  snapshot: last
  num_test_gen: 100
  batch_size: 100
