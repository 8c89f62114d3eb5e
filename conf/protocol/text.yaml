# The equations as Lee prints them.
noise: {fold: false}
agent: {reset_traces: true, terminal_target: successor}
