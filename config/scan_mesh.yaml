# EdgeScan on triangle meshes of thousands of nodes, to draw far larger ones with `sample --nodes`.
# Set dataset.data_path to their file.
dataset:
  name: meshes
  split: shuffled
  node_order: shell
model:
  name: EdgeScan
  # Over so many nodes, rare wrong answers add up and narrow the mesh to a tube. This rules them
  # out, and with them the rare answers that end a mesh, so give --nodes.
  truncation: 0.1
  link_bias: 0
  temperature: 1
train:
  max_steps: 1500
  num_samples: 2
test:
  snapshot: last
  num_test_gen: 20
