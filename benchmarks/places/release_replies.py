"""What release 4b6b8fe says of the background of each JPEG named. It runs on that release's code."""

import json
import sys
import time

from PIL import Image

from gift.transforms.perceive import scene
from gift.transforms.settings import SceneSettings

settings = SceneSettings()
model = scene.Scene(settings, with_faces=False).load()
print(json.dumps({"loading seconds": time.process_time()}))
for path in sys.argv[1:]:
    began = time.process_time()
    (reply,) = model.reply([scene._PROMPTS["setting"]], [Image.open(path)], 16, stop=".,")
    label = scene._ELABORATION.sub("", reply.text)
    is_claimed = reply.confidence >= settings.threshold and scene._is_usable("setting", label.lower())
    print(json.dumps({"frame": path, "claim": label if is_claimed else None, "seconds": time.process_time() - began}))
