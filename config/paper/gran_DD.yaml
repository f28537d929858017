# The DD settings of Liao et al. (2019). Meant for a GPU; ../gran_DD.yaml is for a laptop.
runner: GranRunner
exp_dir: exp/GRAN
seed: 1234
use_gpu: true
device: cuda:0
gpus: [0]
dataset:
  name: DD
  data_path: data/
  split: original
  train_ratio: 0.8
  dev_ratio: 0.2
  node_order: DFS
  is_sample_subgraph: true
  num_subgraph_batch: 2
  num_fwd_pass: 1
model:
  name: GRANMixtureBernoulli
  loss: per_pair
  max_num_nodes: 500
  hidden_dim: 512
  num_GNN_layers: 7
  num_GNN_prop: 1
  num_mix_component: 20
  block_size: 1
  sample_stride: 1
train:
  optimizer: Adam
  lr: 1.0e-4
  lr_decay: 0.1
  lr_decay_epoch: [100000000]
  max_epoch: 50000
  batch_size: 16
  num_workers: 16
  display_iter: 10
  valid_epoch: 50
  snapshot_epoch: 100
  num_samples: 4
test:
  snapshot: last
  num_test_gen: 183
  batch_size: 20
  num_vis: 20
  vis_num_row: 5
