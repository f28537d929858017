# EdgeScan on 200 random trees of 64 nodes.
dataset:
  name: tree
  split: shuffled
  node_order: breadth
model:
  name: EdgeScan
train:
  max_steps: 1500
test:
  snapshot: last
