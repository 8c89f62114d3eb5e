"""From YAML files and overrides to a plan of frozen, validated cells. Only this package sees Hydra."""
