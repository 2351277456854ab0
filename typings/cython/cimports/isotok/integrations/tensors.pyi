from isotok.integrations.tensors import matrix as matrix
