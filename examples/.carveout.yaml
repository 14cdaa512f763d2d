# Each folder is a cluster of its own, so that the exception in "after" never covers "before".
version: 1
clusters:
  1-before: [1-*/before]
  1-after: [1-*/after]
  2-before: [2-*/before]
  2-after: [2-*/after]
  3-before: [3-*/before]
  3-after: [3-*/after]
  4-before: [4-*/before]
  4-after: [4-*/after]
  5-before: [5-*/before]
  5-after: [5-*/after]
