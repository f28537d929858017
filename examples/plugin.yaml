# Trains the model of plugin.py on its data set, in a few seconds.
plugins: [plugin.py]
runner: BriefRunner
exp_dir: exp/plugin
dataset:
  name: strips
  node_order: stored
model:
  name: Banded
  reach: 4
train:
  hooks: [WeightNorm]
  lr: 0.3
  batch_size: 8
  max_epoch: 40
  display_iter: 40
