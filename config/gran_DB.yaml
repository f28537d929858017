# GRAN on 41 point clouds of 134-5,037 nodes, sized for a laptop.
# The paper's recipe is paper/gran_DB.yaml.
runner: GranRunner
exp_dir: exp/GRAN
seed: 1234
dataset:
  name: FIRSTMM_DB
  data_path: data/
  split: shuffled
  node_order: cuthill_mckee
  num_subgraph_batch: 4
  num_valid_subgraph: 200
model:
  name: GRANMixtureBernoulli
  hidden_dim: 32
  attention_dim: 32
  num_GNN_layers: 3
  num_mix_component: 20
  context_window: 192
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
  max_epoch: 2000
  lr_schedule: fitted
  lr_decay: 0.3
  lr_decay_epoch: [1300, 1650, 1870]
  display_iter: 500
  valid_epoch: 100
  snapshot_epoch: 1000
  num_samples: 4
test:
  num_test_gen: 9
  batch_size: 9
  num_vis: 6
  vis_num_row: 3
