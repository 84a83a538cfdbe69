while read -r line; do echo 99; done
