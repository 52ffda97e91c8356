# A robot and a pillar. Lengths are in metres, as in the logs.
version: 1
margin: 0.3 # the clearance to certify
noise: 0.015 # bound on a reading's error
radius: 0.2 # of the robot
position_error: 0.005
