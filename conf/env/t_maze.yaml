map: ../maps/t_maze.yaml
max_steps: 200
