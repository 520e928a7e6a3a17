<?xml version="1.0" encoding="UTF-8"?>
<!-- As strict as the newest stock Classic policy in all that a reader can notice. -->
<restrict>
  <http><method>post</method></http>
  <cors><strict-checking/></cors>
  <commands>
    <command>read</command><command>list</command><command>search</command><command>version</command>
  </commands>
  <allow>
    <mbean><name>org.apache.activemq:*</name><attribute>*</attribute><operation>*</operation></mbean>
    <mbean><name>org.apache.activemq.artemis:*</name><attribute>*</attribute><operation>*</operation></mbean>
  </allow>
  <deny>
    <mbean><name>java.lang:type=Memory</name><attribute>*</attribute></mbean>
    <mbean><name>java.lang:type=ClassLoading</name><attribute>*</attribute></mbean>
    <mbean><name>JMImplementation:*</name><attribute>*</attribute></mbean>
    <mbean>
      <name>java.lang:type=Runtime</name>
      <attribute>SystemProperties</attribute><attribute>InputArguments</attribute>
    </mbean>
    <mbean>
      <name>org.apache.activemq:type=Broker,brokerName=*,connector=networkConnectors,networkConnectorName=*</name>
      <attribute>Password</attribute><attribute>RemotePassword</attribute>
    </mbean>
  </deny>
</restrict>
