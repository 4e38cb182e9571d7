tilework --name node7 &
until tilenode show node7 &>/dev/null; do sleep 0.1; done
