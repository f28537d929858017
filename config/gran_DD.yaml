# GRAN on 918 proteins of 100-500 residues, sized for a laptop.
# The paper's recipe is paper/gran_DD.yaml.
runner: GranRunner
exp_dir: exp/GRAN
seed: 1234
dataset:
  name: DD
  data_path: data/
  split: shuffled
  node_order: cuthill_mckee
  num_subgraph_batch: 4
  num_valid_subgraph: 32
model:
  name: GRANMixtureBernoulli
  hidden_dim: 32
  attention_dim: 32
  num_GNN_layers: 4
  num_mix_component: 20
  context_window: 96
  relative_rows: true
  learned_stop: false  # Nothing in the window shows where a protein ends.
train:
  optimizer: AdamW
  lr: 2.0e-3
  beta2: 0.98
  wd: 0.01
  warmup_steps: 200
  clip_grad_norm: 1.0
  batch_size: 8
  max_epoch: 280
  lr_schedule: fitted
  lr_decay: 0.3
  lr_decay_epoch: [160, 220, 255, 272]
  display_iter: 500
  valid_epoch: 10
  snapshot_epoch: 70
test:
  num_test_gen: 184
  batch_size: 100
