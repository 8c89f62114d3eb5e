map: ../maps/four_rooms.txt
max_steps: 1000
