"""Converts images with the system's real cv_bridge: JSON on stdin, JSON on stdout."""

import json
import sys

from cv_bridge import CvBridge
from sensor_msgs.msg import Image

results = []
for case in json.load(sys.stdin):
    wanted, data = case.pop("wanted"), bytes(case.pop("data"))
    results.append(CvBridge().imgmsg_to_cv2(Image(data=data, **case), wanted).tolist())
json.dump(results, sys.stdout)
