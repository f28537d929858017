# EdgeScan on 918 proteins of 100-500 residues.
dataset:
  name: DD
  split: shuffled
  node_order: breadth
model:
  name: EdgeScan
train:
  max_steps: 12000
test:
  snapshot: last
