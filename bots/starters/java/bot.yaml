build: mvn --batch-mode --quiet package
# Without -Xmx the heap is sized by the machine's memory, not by the bot's limit.
command: java -Xmx1g -XX:+UseSerialGC -jar target/bot.jar
params:
  noise: 0  # up to this much is added at random to the value of each move
