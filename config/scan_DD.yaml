# EdgeScan on 918 proteins of 100-500 residues.
dataset:
  name: DD
  node_label: none  # The published scores are of structure alone.
  graph_label: none
  split: shuffled
  node_order: breadth
model:
  name: EdgeScan
train:
  max_steps: 8000
  batch_size: 2
  wd: 0.05
  valid_every: 2000 steps
test:
  snapshot: last
