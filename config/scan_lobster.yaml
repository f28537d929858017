# EdgeScan on 100 lobster trees of 10-100 nodes.
dataset:
  name: lobster
  split: shuffled
  node_order: depth
model:
  name: EdgeScan
train:
  max_steps: 400  # Any longer, and it learns its training graphs by heart.
test:
  snapshot: last
