map: ../maps/u_maze.txt
max_steps: 200
