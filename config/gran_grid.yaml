# GRAN on 100 grids of 100-361 nodes, sized for a laptop. The paper's recipe is paper/gran_grid.yaml.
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
  num_GNN_layers: 4
  num_mix_component: 4
  context_window: 44
  relative_rows: true
  learned_stop: true
train:
  optimizer: AdamW
  lr: 3.0e-3
  beta2: 0.98
  wd: 0.01
  warmup_steps: 200
  clip_grad_norm: 1.0
  batch_size: 5
  max_epoch: 400
  lr_decay: 0.3
  lr_decay_epoch: [240, 320, 370]
  display_iter: 500
  valid_epoch: 25
  snapshot_epoch: 200
test:
  num_test_gen: 100
  batch_size: 100
