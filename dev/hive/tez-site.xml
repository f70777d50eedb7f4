<configuration>
  <!-- Tez's own default. Local mode would fall back on MapReduce's 120. -->
  <property><name>tez.counters.max</name><value>1200</value></property>
</configuration>
