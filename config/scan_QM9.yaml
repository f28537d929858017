# EdgeScan on QM9's 133,885 molecules (Ramakrishnan et al., 2014), from a file of their SMILES.
dataset:
  name: QM9
  data_path: data/qm9.smi.gz
  split: shuffled
  node_order: breadth
model:
  name: EdgeScan
train:
  max_steps: 10000
  batch_size: 128
  wd: 0.05
  valid_every: 2000 steps
test:
  snapshot: last
  num_test_gen: 10000
