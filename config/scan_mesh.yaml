# EdgeScan on triangle meshes of thousands of nodes. Set dataset.data_path to their file.
dataset:
  name: meshes
  split: shuffled
  node_order: shell
model:
  name: EdgeScan
train:
  max_steps: 1500
  num_samples: 2
test:
  snapshot: last
  num_test_gen: 20
