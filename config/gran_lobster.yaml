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
  num_GNN_layers: 4
  num_mix_component: 4
  context_window: 16
  relative_rows: true
  learned_stop: false
train:
  optimizer: AdamW
  lr: 3.0e-3
  beta2: 0.98
  wd: 0.01
  warmup_steps: 200
  clip_grad_norm: 1.0
  batch_size: 5
  max_epoch: 300
  lr_decay: 0.3
  lr_decay_epoch: [180, 240, 280]
  display_iter: 500
  valid_epoch: 20
  snapshot_epoch: 100
test:
  num_test_gen: 100
  batch_size: 100
