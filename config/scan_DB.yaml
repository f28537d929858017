# EdgeScan on 41 point-cloud graphs of 134-5,037 nodes.
dataset:
  name: FIRSTMM_DB
  node_label: none  # The published scores are of structure alone.
  graph_label: none
  split: shuffled
  node_order: breadth
model:
  name: EdgeScan
  max_num_nodes: 5100
train:
  max_steps: 3000
  wd: 0.05
test:
  snapshot: last
