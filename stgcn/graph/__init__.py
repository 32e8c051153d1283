"""Every graph is a stack of node-by-node matrices: `fixed` builds one, `learned` changes it, `convolution` applies it.

Row i of a matrix holds what node i receives. Builds on `skeleton`.
"""
