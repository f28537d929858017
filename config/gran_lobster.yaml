# GRAN on 100 lobster trees of 10-100 nodes, sized for a laptop.
# The paper's recipe is paper/gran_lobster.yaml.
runner: GranRunner
exp_dir: exp/GRAN
seed: 1234
dataset:
  name: lobster
  split: shuffled
  node_order: cuthill_mckee
  num_subgraph_batch: 12
  num_valid_subgraph: 100
model:
  name: GRANMixtureBernoulli
  hidden_dim: 32
  attention_dim: 32
  num_GNN_layers: 6
  num_mix_component: 32
  context_window: 12
  relative_rows: true
  learned_stop: true
train:
  optimizer: AdamW
  lr: 1.0e-3
  beta2: 0.98
  wd: 0.01
  warmup_steps: 200
  clip_grad_norm: 1.0
  batch_size: 5
  max_epoch: 1000
  lr_schedule: fitted
  lr_decay: 0.3
  lr_decay_epoch: [600, 800, 900, 960]
  display_iter: 500
  valid_epoch: 100
  snapshot_epoch: 250
test:
  snapshot: last  # Ten dev graphs are too few to choose by.
  num_test_gen: 100
  batch_size: 100
