while read -r line; do sleep 0.002; echo 0; done
