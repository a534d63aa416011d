"""The lists of files that training and inference read, and the datasets and samplers over them."""
