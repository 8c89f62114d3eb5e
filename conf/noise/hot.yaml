# Larchenko and Palyulin's main temperature.
T: 3
