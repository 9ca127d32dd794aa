from .analysis.recalibrated import recalibrate as recalibrate
from .analysis.saccalib import train_saccalib as train_saccalib
from .analysis.tracking.track import track as track
from .errors import GazegraphError as GazegraphError
from .errors import InputError as InputError
from .recordings.gaze_files import read_gaze_file as read_gaze_file
from .recordings.gaze_samples import GazeOptions as GazeOptions
from .sim.examples import example_file as example_file

__version__: str
