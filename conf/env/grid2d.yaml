map: ../maps/grid2d.txt
max_steps: 200
