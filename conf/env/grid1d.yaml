map: ../maps/grid1d.txt
max_steps: 100
