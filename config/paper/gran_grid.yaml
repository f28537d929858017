# The grid settings of Liao et al. (2019). Meant for a GPU; ../gran_grid.yaml is for a laptop.
runner: GranRunner
exp_dir: exp/GRAN
seed: 1234
use_gpu: true
device: cuda:0
gpus: [0]
dataset:
  name: grid
  data_path: data/
  split: original
  train_ratio: 0.8
  dev_ratio: 0.2
  node_order: DFS
  is_sample_subgraph: true
  num_subgraph_batch: 50
  num_fwd_pass: 1
model:
  name: GRANMixtureBernoulli
  loss: per_pair
  max_num_nodes: 361
  hidden_dim: 128
  num_GNN_layers: 7
  num_GNN_prop: 1
  num_mix_component: 20
  block_size: 1
  sample_stride: 1
train:
  optimizer: Adam
  lr: 1.0e-4
  lr_decay: 0.3
  lr_decay_epoch: [100000000]
  max_epoch: 3000
  batch_size: 1
  num_workers: 0
  display_iter: 10
  valid_epoch: 50
  snapshot_epoch: 100
  num_samples: 4
test:
  snapshot: last
  num_test_gen: 20
  batch_size: 20
  num_vis: 20
  vis_num_row: 5
