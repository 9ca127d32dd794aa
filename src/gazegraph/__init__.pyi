from .analysis.quality import quality as quality
from .analysis.recalibrated import recalibrate as recalibrate
from .analysis.saccalib import train_saccalib as train_saccalib
from .analysis.study import looking_time as looking_time
from .analysis.tracking.track import track as track
from .errors import GazegraphError as GazegraphError
from .errors import InputError as InputError
from .live.experiment import Experiment as Experiment
from .recordings.bag_reader import open_bag as open_bag
from .recordings.gaze_files import read_gaze_file as read_gaze_file
from .recordings.gaze_samples import GazeOptions as GazeOptions
from .sim.examples import example_file as example_file
from .views.export import export as export
from .views.report import report as report

__version__: str
