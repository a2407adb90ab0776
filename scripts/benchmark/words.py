"""The mapper of a word count, as people write it for Hadoop Streaming."""
import sys

for line in sys.stdin:
    for word in line.split():
        sys.stdout.write(word + "\t1\n")
