# EdgeScan on 200 stochastic block models of 40-200 nodes.
dataset:
  name: sbm
  split: shuffled
  node_order: groups
model:
  name: EdgeScan
train:
  max_steps: 2500
  batch_size: 3
  wd: 0.03
test:
  snapshot: last
