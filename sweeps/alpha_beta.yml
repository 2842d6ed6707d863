# How the share of right labels after refinement depends on the objective's two weights.
notebook: 05_refinement
grid:
  alpha: [0.03, 0.3, 3]
  beta: [0.01, 0.1]
fixed:
  seed: 0
