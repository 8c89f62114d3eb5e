code: softmax
