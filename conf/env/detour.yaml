map: ../maps/detour.yaml
max_steps: 500
