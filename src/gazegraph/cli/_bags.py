"""What the commands on bags share: options, and work on several bags at once."""

import argparse


def add_bag_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", help="the rig to read, if the bag holds several")
    parser.add_argument(
        "--remap",
        action="append",
        default=[],
        metavar="TOPIC:=RECORDED",
        help="read one of our topics from another name in the bag; may be repeated",
    )
