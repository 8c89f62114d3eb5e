code: true_model
