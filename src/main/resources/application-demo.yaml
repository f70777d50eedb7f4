zipper:
  data-dir: ./demo-data
logging:
  level:
    io.zipper.run: warn
