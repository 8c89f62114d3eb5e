code: sf
