<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented newspaper, written as an example for dateline. -->
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
  <Description>
    <MeasurementUnit>pixel</MeasurementUnit>
    <sourceImageInformation>
      <fileName>gazette.jpg</fileName>
    </sourceImageInformation>
  </Description>
  <Layout>
    <Page ID="P1" PHYSICAL_IMG_NR="1" WIDTH="1360" HEIGHT="1400">
      <PrintSpace HPOS="60" VPOS="70" WIDTH="1240" HEIGHT="1270">
        <TextBlock ID="B1" HPOS="60" VPOS="70" WIDTH="1240" HEIGHT="115" LANG="en">
          <TextLine ID="L1" HPOS="118" VPOS="70" WIDTH="1125" HEIGHT="92">
            <String ID="W1" HPOS="118" VPOS="70" WIDTH="179" HEIGHT="92" CONTENT="THE"/><SP/>
            <String ID="W2" HPOS="326" VPOS="70" WIDTH="450" HEIGHT="92" CONTENT="HARBOUR"/><SP/>
            <String ID="W3" HPOS="805" VPOS="70" WIDTH="437" HEIGHT="92" CONTENT="GAZETTE."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B2" HPOS="60" VPOS="200" WIDTH="1240" HEIGHT="38" LANG="en">
          <TextLine ID="L2" HPOS="317" VPOS="200" WIDTH="726" HEIGHT="30">
            <String ID="W4" HPOS="317" VPOS="200" WIDTH="118" HEIGHT="30" CONTENT="Published"/><SP/>
            <String ID="W5" HPOS="445" VPOS="200" WIDTH="30" HEIGHT="30" CONTENT="on"/><SP/>
            <String ID="W6" HPOS="484" VPOS="200" WIDTH="109" HEIGHT="30" CONTENT="Tuesday,"/><SP/>
            <String ID="W7" HPOS="603" VPOS="200" WIDTH="15" HEIGHT="30" CONTENT="7"/><SP/>
            <String ID="W8" HPOS="628" VPOS="200" WIDTH="123" HEIGHT="30" CONTENT="December"/><SP/>
            <String ID="W9" HPOS="760" VPOS="200" WIDTH="68" HEIGHT="30" CONTENT="1858."/><SP/>
            <String ID="W10" HPOS="838" VPOS="200" WIDTH="62" HEIGHT="30" CONTENT="Price"/><SP/>
            <String ID="W11" HPOS="909" VPOS="200" WIDTH="43" HEIGHT="30" CONTENT="one"/><SP/>
            <String ID="W12" HPOS="962" VPOS="200" WIDTH="81" HEIGHT="30" CONTENT="penny."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B3" HPOS="60" VPOS="300" WIDTH="590" HEIGHT="45" LANG="en">
          <TextLine ID="L3" HPOS="138" VPOS="300" WIDTH="435" HEIGHT="36">
            <String ID="W13" HPOS="138" VPOS="300" WIDTH="156" HEIGHT="36" CONTENT="FOREIGN"/><SP/>
            <String ID="W14" HPOS="305" VPOS="300" WIDTH="267" HEIGHT="36" CONTENT="INTELLIGENCE."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B4" HPOS="60" VPOS="359" WIDTH="590" HEIGHT="315" LANG="en">
          <TextLine ID="L4" HPOS="96" VPOS="359" WIDTH="554" HEIGHT="36">
            <String ID="W15" HPOS="96" VPOS="359" WIDTH="56" HEIGHT="36" CONTENT="The"/><SP/>
            <String ID="W16" HPOS="174" VPOS="359" WIDTH="64" HEIGHT="36" CONTENT="mail"/><SP/>
            <String ID="W17" HPOS="260" VPOS="359" WIDTH="70" HEIGHT="36" CONTENT="from"/><SP/>
            <String ID="W18" HPOS="352" VPOS="359" WIDTH="72" HEIGHT="36" CONTENT="Paris"/><SP/>
            <String ID="W19" HPOS="446" VPOS="359" WIDTH="112" HEIGHT="36" CONTENT="reached"/><SP/>
            <String ID="W20" HPOS="580" VPOS="359" WIDTH="58" HEIGHT="36" CONTENT="Lon" SUBS_TYPE="HypPart1" SUBS_CONTENT="London"/><HYP CONTENT="-"/>
          </TextLine>
          <TextLine ID="L5" HPOS="60" VPOS="404" WIDTH="590" HEIGHT="36">
            <String ID="W21" HPOS="60" VPOS="404" WIDTH="54" HEIGHT="36" CONTENT="don" SUBS_TYPE="HypPart2" SUBS_CONTENT="London"/><SP/>
            <String ID="W22" HPOS="143" VPOS="404" WIDTH="36" HEIGHT="36" CONTENT="on"/><SP/>
            <String ID="W23" HPOS="208" VPOS="404" WIDTH="120" HEIGHT="36" CONTENT="Monday"/><SP/>
            <String ID="W24" HPOS="357" VPOS="404" WIDTH="123" HEIGHT="36" CONTENT="evening."/><SP/>
            <String ID="W25" HPOS="509" VPOS="404" WIDTH="22" HEIGHT="36" CONTENT="It"/><SP/>
            <String ID="W26" HPOS="560" VPOS="404" WIDTH="90" HEIGHT="36" CONTENT="brings"/>
          </TextLine>
          <TextLine ID="L6" HPOS="60" VPOS="449" WIDTH="590" HEIGHT="36">
            <String ID="W27" HPOS="60" VPOS="449" WIDTH="74" HEIGHT="36" CONTENT="word"/><SP/>
            <String ID="W28" HPOS="172" VPOS="449" WIDTH="54" HEIGHT="36" CONTENT="that"/><SP/>
            <String ID="W29" HPOS="264" VPOS="449" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W30" HPOS="346" VPOS="449" WIDTH="126" HEIGHT="36" CONTENT="Emperor"/><SP/>
            <String ID="W31" HPOS="510" VPOS="449" WIDTH="140" HEIGHT="36" CONTENT="Napoleon"/>
          </TextLine>
          <TextLine ID="L7" HPOS="60" VPOS="494" WIDTH="590" HEIGHT="36">
            <String ID="W32" HPOS="60" VPOS="494" WIDTH="48" HEIGHT="36" CONTENT="has"/><SP/>
            <String ID="W33" HPOS="133" VPOS="494" WIDTH="122" HEIGHT="36" CONTENT="received"/><SP/>
            <String ID="W34" HPOS="279" VPOS="494" WIDTH="70" HEIGHT="36" CONTENT="Lord"/><SP/>
            <String ID="W35" HPOS="374" VPOS="494" WIDTH="121" HEIGHT="36" CONTENT="Cowley,"/><SP/>
            <String ID="W36" HPOS="519" VPOS="494" WIDTH="52" HEIGHT="36" CONTENT="and"/><SP/>
            <String ID="W37" HPOS="596" VPOS="494" WIDTH="54" HEIGHT="36" CONTENT="that"/>
          </TextLine>
          <TextLine ID="L8" HPOS="60" VPOS="539" WIDTH="590" HEIGHT="36">
            <String ID="W38" HPOS="60" VPOS="539" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W39" HPOS="126" VPOS="539" WIDTH="186" HEIGHT="36" CONTENT="governments"/><SP/>
            <String ID="W40" HPOS="334" VPOS="539" WIDTH="30" HEIGHT="36" CONTENT="of"/><SP/>
            <String ID="W41" HPOS="386" VPOS="539" WIDTH="98" HEIGHT="36" CONTENT="France"/><SP/>
            <String ID="W42" HPOS="506" VPOS="539" WIDTH="52" HEIGHT="36" CONTENT="and"/><SP/>
            <String ID="W43" HPOS="580" VPOS="539" WIDTH="58" HEIGHT="36" CONTENT="Aus" SUBS_TYPE="HypPart1" SUBS_CONTENT="Austria"/><HYP CONTENT="-"/>
          </TextLine>
          <TextLine ID="L9" HPOS="60" VPOS="584" WIDTH="590" HEIGHT="36">
            <String ID="W44" HPOS="60" VPOS="584" WIDTH="48" HEIGHT="36" CONTENT="tria" SUBS_TYPE="HypPart2" SUBS_CONTENT="Austria"/><SP/>
            <String ID="W45" HPOS="146" VPOS="584" WIDTH="44" HEIGHT="36" CONTENT="are"/><SP/>
            <String ID="W46" HPOS="227" VPOS="584" WIDTH="36" HEIGHT="36" CONTENT="no"/><SP/>
            <String ID="W47" HPOS="301" VPOS="584" WIDTH="90" HEIGHT="36" CONTENT="nearer"/><SP/>
            <String ID="W48" HPOS="428" VPOS="584" WIDTH="34" HEIGHT="36" CONTENT="an"/><SP/>
            <String ID="W49" HPOS="500" VPOS="584" WIDTH="150" HEIGHT="36" CONTENT="agreement"/>
          </TextLine>
          <TextLine ID="L10" HPOS="60" VPOS="629" WIDTH="359" HEIGHT="36">
            <String ID="W50" HPOS="60" VPOS="629" WIDTH="72" HEIGHT="36" CONTENT="upon"/><SP/>
            <String ID="W51" HPOS="144" VPOS="629" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W52" HPOS="199" VPOS="629" WIDTH="92" HEIGHT="36" CONTENT="affairs"/><SP/>
            <String ID="W53" HPOS="303" VPOS="629" WIDTH="30" HEIGHT="36" CONTENT="of"/><SP/>
            <String ID="W54" HPOS="344" VPOS="629" WIDTH="75" HEIGHT="36" CONTENT="Italy."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B5" HPOS="60" VPOS="682" WIDTH="590" HEIGHT="270" LANG="en">
          <TextLine ID="L11" HPOS="96" VPOS="682" WIDTH="554" HEIGHT="36">
            <String ID="W55" HPOS="96" VPOS="682" WIDTH="100" HEIGHT="36" CONTENT="Letters"/><SP/>
            <String ID="W56" HPOS="214" VPOS="682" WIDTH="70" HEIGHT="36" CONTENT="from"/><SP/>
            <String ID="W57" HPOS="301" VPOS="682" WIDTH="104" HEIGHT="36" CONTENT="Vienna"/><SP/>
            <String ID="W58" HPOS="423" VPOS="682" WIDTH="66" HEIGHT="36" CONTENT="state"/><SP/>
            <String ID="W59" HPOS="506" VPOS="682" WIDTH="54" HEIGHT="36" CONTENT="that"/><SP/>
            <String ID="W60" HPOS="578" VPOS="682" WIDTH="72" HEIGHT="36" CONTENT="fresh"/>
          </TextLine>
          <TextLine ID="L12" HPOS="60" VPOS="727" WIDTH="590" HEIGHT="36">
            <String ID="W61" HPOS="60" VPOS="727" WIDTH="142" HEIGHT="36" CONTENT="regiments"/><SP/>
            <String ID="W62" HPOS="226" VPOS="727" WIDTH="68" HEIGHT="36" CONTENT="have"/><SP/>
            <String ID="W63" HPOS="318" VPOS="727" WIDTH="68" HEIGHT="36" CONTENT="been"/><SP/>
            <String ID="W64" HPOS="410" VPOS="727" WIDTH="110" HEIGHT="36" CONTENT="ordered"/><SP/>
            <String ID="W65" HPOS="544" VPOS="727" WIDTH="28" HEIGHT="36" CONTENT="to"/><SP/>
            <String ID="W66" HPOS="596" VPOS="727" WIDTH="42" HEIGHT="36" CONTENT="Mi" SUBS_TYPE="HypPart1" SUBS_CONTENT="Milan"/><HYP CONTENT="-"/>
          </TextLine>
          <TextLine ID="L13" HPOS="60" VPOS="772" WIDTH="590" HEIGHT="36">
            <String ID="W67" HPOS="60" VPOS="772" WIDTH="44" HEIGHT="36" CONTENT="lan" SUBS_TYPE="HypPart2" SUBS_CONTENT="Milan"/><SP/>
            <String ID="W68" HPOS="138" VPOS="772" WIDTH="52" HEIGHT="36" CONTENT="and"/><SP/>
            <String ID="W69" HPOS="224" VPOS="772" WIDTH="111" HEIGHT="36" CONTENT="Venice."/><SP/>
            <String ID="W70" HPOS="369" VPOS="772" WIDTH="36" HEIGHT="36" CONTENT="At"/><SP/>
            <String ID="W71" HPOS="439" VPOS="772" WIDTH="89" HEIGHT="36" CONTENT="Turin,"/><SP/>
            <String ID="W72" HPOS="562" VPOS="772" WIDTH="88" HEIGHT="36" CONTENT="Count"/>
          </TextLine>
          <TextLine ID="L14" HPOS="60" VPOS="817" WIDTH="590" HEIGHT="36">
            <String ID="W73" HPOS="60" VPOS="817" WIDTH="106" HEIGHT="36" CONTENT="Cavour"/><SP/>
            <String ID="W74" HPOS="180" VPOS="817" WIDTH="24" HEIGHT="36" CONTENT="is"/><SP/>
            <String ID="W75" HPOS="219" VPOS="817" WIDTH="58" HEIGHT="36" CONTENT="said"/><SP/>
            <String ID="W76" HPOS="291" VPOS="817" WIDTH="28" HEIGHT="36" CONTENT="to"/><SP/>
            <String ID="W77" HPOS="334" VPOS="817" WIDTH="82" HEIGHT="36" CONTENT="speak"/><SP/>
            <String ID="W78" HPOS="430" VPOS="817" WIDTH="98" HEIGHT="36" CONTENT="openly"/><SP/>
            <String ID="W79" HPOS="543" VPOS="817" WIDTH="30" HEIGHT="36" CONTENT="of"/><SP/>
            <String ID="W80" HPOS="587" VPOS="817" WIDTH="63" HEIGHT="36" CONTENT="war,"/>
          </TextLine>
          <TextLine ID="L15" HPOS="60" VPOS="862" WIDTH="590" HEIGHT="36">
            <String ID="W81" HPOS="60" VPOS="862" WIDTH="80" HEIGHT="36" CONTENT="while"/><SP/>
            <String ID="W82" HPOS="168" VPOS="862" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W83" HPOS="239" VPOS="862" WIDTH="116" HEIGHT="36" CONTENT="journals"/><SP/>
            <String ID="W84" HPOS="383" VPOS="862" WIDTH="30" HEIGHT="36" CONTENT="of"/><SP/>
            <String ID="W85" HPOS="440" VPOS="862" WIDTH="90" HEIGHT="36" CONTENT="Berlin"/><SP/>
            <String ID="W86" HPOS="558" VPOS="862" WIDTH="92" HEIGHT="36" CONTENT="advise"/>
          </TextLine>
          <TextLine ID="L16" HPOS="60" VPOS="907" WIDTH="485" HEIGHT="36">
            <String ID="W87" HPOS="60" VPOS="907" WIDTH="104" HEIGHT="36" CONTENT="Prussia"/><SP/>
            <String ID="W88" HPOS="176" VPOS="907" WIDTH="28" HEIGHT="36" CONTENT="to"/><SP/>
            <String ID="W89" HPOS="215" VPOS="907" WIDTH="68" HEIGHT="36" CONTENT="keep"/><SP/>
            <String ID="W90" HPOS="295" VPOS="907" WIDTH="46" HEIGHT="36" CONTENT="her"/><SP/>
            <String ID="W91" HPOS="352" VPOS="907" WIDTH="62" HEIGHT="36" CONTENT="own"/><SP/>
            <String ID="W92" HPOS="426" VPOS="907" WIDTH="119" HEIGHT="36" CONTENT="counsel."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B6" HPOS="60" VPOS="990" WIDTH="590" HEIGHT="45" LANG="en">
          <TextLine ID="L17" HPOS="222" VPOS="990" WIDTH="265" HEIGHT="36">
            <String ID="W93" HPOS="222" VPOS="990" WIDTH="265" HEIGHT="36" CONTENT="SWITZERLAND."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B7" HPOS="60" VPOS="1049" WIDTH="590" HEIGHT="270" LANG="en">
          <TextLine ID="L18" HPOS="96" VPOS="1049" WIDTH="554" HEIGHT="36">
            <String ID="W94" HPOS="96" VPOS="1049" WIDTH="94" HEIGHT="36" CONTENT="Heavy"/><SP/>
            <String ID="W95" HPOS="212" VPOS="1049" WIDTH="76" HEIGHT="36" CONTENT="snow"/><SP/>
            <String ID="W96" HPOS="309" VPOS="1049" WIDTH="48" HEIGHT="36" CONTENT="has"/><SP/>
            <String ID="W97" HPOS="379" VPOS="1049" WIDTH="92" HEIGHT="36" CONTENT="closed"/><SP/>
            <String ID="W98" HPOS="492" VPOS="1049" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W99" HPOS="558" VPOS="1049" WIDTH="92" HEIGHT="36" CONTENT="passes"/>
          </TextLine>
          <TextLine ID="L19" HPOS="60" VPOS="1094" WIDTH="590" HEIGHT="36">
            <String ID="W100" HPOS="60" VPOS="1094" WIDTH="30" HEIGHT="36" CONTENT="of"/><SP/>
            <String ID="W101" HPOS="111" VPOS="1094" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W102" HPOS="176" VPOS="1094" WIDTH="77" HEIGHT="36" CONTENT="Alps."/><SP/>
            <String ID="W103" HPOS="274" VPOS="1094" WIDTH="56" HEIGHT="36" CONTENT="The"/><SP/>
            <String ID="W104" HPOS="352" VPOS="1094" WIDTH="132" HEIGHT="36" CONTENT="diligence"/><SP/>
            <String ID="W105" HPOS="505" VPOS="1094" WIDTH="70" HEIGHT="36" CONTENT="from"/><SP/>
            <String ID="W106" HPOS="596" VPOS="1094" WIDTH="42" HEIGHT="36" CONTENT="Ge" SUBS_TYPE="HypPart1" SUBS_CONTENT="Geneva"/><HYP CONTENT="-"/>
          </TextLine>
          <TextLine ID="L20" HPOS="60" VPOS="1139" WIDTH="590" HEIGHT="36">
            <String ID="W107" HPOS="60" VPOS="1139" WIDTH="68" HEIGHT="36" CONTENT="neva" SUBS_TYPE="HypPart2" SUBS_CONTENT="Geneva"/><SP/>
            <String ID="W108" HPOS="154" VPOS="1139" WIDTH="56" HEIGHT="36" CONTENT="was"/><SP/>
            <String ID="W109" HPOS="236" VPOS="1139" WIDTH="54" HEIGHT="36" CONTENT="two"/><SP/>
            <String ID="W110" HPOS="317" VPOS="1139" WIDTH="66" HEIGHT="36" CONTENT="days"/><SP/>
            <String ID="W111" HPOS="409" VPOS="1139" WIDTH="72" HEIGHT="36" CONTENT="upon"/><SP/>
            <String ID="W112" HPOS="507" VPOS="1139" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W113" HPOS="577" VPOS="1139" WIDTH="73" HEIGHT="36" CONTENT="road,"/>
          </TextLine>
          <TextLine ID="L21" HPOS="60" VPOS="1184" WIDTH="590" HEIGHT="36">
            <String ID="W114" HPOS="60" VPOS="1184" WIDTH="52" HEIGHT="36" CONTENT="and"/><SP/>
            <String ID="W115" HPOS="131" VPOS="1184" WIDTH="114" HEIGHT="36" CONTENT="General"/><SP/>
            <String ID="W116" HPOS="264" VPOS="1184" WIDTH="113" HEIGHT="36" CONTENT="Dufour,"/><SP/>
            <String ID="W117" HPOS="396" VPOS="1184" WIDTH="62" HEIGHT="36" CONTENT="who"/><SP/>
            <String ID="W118" HPOS="477" VPOS="1184" WIDTH="56" HEIGHT="36" CONTENT="was"/><SP/>
            <String ID="W119" HPOS="552" VPOS="1184" WIDTH="98" HEIGHT="36" CONTENT="among"/>
          </TextLine>
          <TextLine ID="L22" HPOS="60" VPOS="1229" WIDTH="590" HEIGHT="36">
            <String ID="W120" HPOS="60" VPOS="1229" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W121" HPOS="132" VPOS="1229" WIDTH="165" HEIGHT="36" CONTENT="passengers,"/><SP/>
            <String ID="W122" HPOS="324" VPOS="1229" WIDTH="116" HEIGHT="36" CONTENT="finished"/><SP/>
            <String ID="W123" HPOS="468" VPOS="1229" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W124" HPOS="540" VPOS="1229" WIDTH="110" HEIGHT="36" CONTENT="journey"/>
          </TextLine>
          <TextLine ID="L23" HPOS="60" VPOS="1274" WIDTH="313" HEIGHT="36">
            <String ID="W125" HPOS="60" VPOS="1274" WIDTH="28" HEIGHT="36" CONTENT="to"/><SP/>
            <String ID="W126" HPOS="100" VPOS="1274" WIDTH="86" HEIGHT="36" CONTENT="Berne"/><SP/>
            <String ID="W127" HPOS="197" VPOS="1274" WIDTH="36" HEIGHT="36" CONTENT="on"/><SP/>
            <String ID="W128" HPOS="245" VPOS="1274" WIDTH="16" HEIGHT="36" CONTENT="a"/><SP/>
            <String ID="W129" HPOS="272" VPOS="1274" WIDTH="101" HEIGHT="36" CONTENT="sledge."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B8" HPOS="710" VPOS="300" WIDTH="590" HEIGHT="45" LANG="en">
          <TextLine ID="L24" HPOS="851" VPOS="300" WIDTH="309" HEIGHT="36">
            <String ID="W130" HPOS="851" VPOS="300" WIDTH="186" HEIGHT="36" CONTENT="POLITICAL"/><SP/>
            <String ID="W131" HPOS="1048" VPOS="300" WIDTH="111" HEIGHT="36" CONTENT="NEWS."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B9" HPOS="710" VPOS="359" WIDTH="590" HEIGHT="270" LANG="en">
          <TextLine ID="L25" HPOS="746" VPOS="359" WIDTH="554" HEIGHT="36">
            <String ID="W132" HPOS="746" VPOS="359" WIDTH="53" HEIGHT="36" CONTENT="Mr."/><SP/>
            <String ID="W133" HPOS="816" VPOS="359" WIDTH="146" HEIGHT="36" CONTENT="Gladstone"/><SP/>
            <String ID="W134" HPOS="979" VPOS="359" WIDTH="48" HEIGHT="36" CONTENT="has"/><SP/>
            <String ID="W135" HPOS="1045" VPOS="359" WIDTH="102" HEIGHT="36" CONTENT="arrived"/><SP/>
            <String ID="W136" HPOS="1164" VPOS="359" WIDTH="26" HEIGHT="36" CONTENT="at"/><SP/>
            <String ID="W137" HPOS="1207" VPOS="359" WIDTH="93" HEIGHT="36" CONTENT="Corfu,"/>
          </TextLine>
          <TextLine ID="L26" HPOS="710" VPOS="404" WIDTH="590" HEIGHT="36">
            <String ID="W138" HPOS="710" VPOS="404" WIDTH="110" HEIGHT="36" CONTENT="whence"/><SP/>
            <String ID="W139" HPOS="849" VPOS="404" WIDTH="34" HEIGHT="36" CONTENT="he"/><SP/>
            <String ID="W140" HPOS="912" VPOS="404" WIDTH="56" HEIGHT="36" CONTENT="will"/><SP/>
            <String ID="W141" HPOS="998" VPOS="404" WIDTH="114" HEIGHT="36" CONTENT="proceed"/><SP/>
            <String ID="W142" HPOS="1141" VPOS="404" WIDTH="28" HEIGHT="36" CONTENT="to"/><SP/>
            <String ID="W143" HPOS="1198" VPOS="404" WIDTH="102" HEIGHT="36" CONTENT="Athens"/>
          </TextLine>
          <TextLine ID="L27" HPOS="710" VPOS="449" WIDTH="590" HEIGHT="36">
            <String ID="W144" HPOS="710" VPOS="449" WIDTH="92" HEIGHT="36" CONTENT="before"/><SP/>
            <String ID="W145" HPOS="855" VPOS="449" WIDTH="155" HEIGHT="36" CONTENT="Christmas."/><SP/>
            <String ID="W146" HPOS="1063" VPOS="449" WIDTH="70" HEIGHT="36" CONTENT="Lord"/><SP/>
            <String ID="W147" HPOS="1186" VPOS="449" WIDTH="102" HEIGHT="36" CONTENT="Palmer" SUBS_TYPE="HypPart1" SUBS_CONTENT="Palmerston"/><HYP CONTENT="-"/>
          </TextLine>
          <TextLine ID="L28" HPOS="710" VPOS="494" WIDTH="590" HEIGHT="36">
            <String ID="W148" HPOS="710" VPOS="494" WIDTH="60" HEIGHT="36" CONTENT="ston" SUBS_TYPE="HypPart2" SUBS_CONTENT="Palmerston"/><SP/>
            <String ID="W149" HPOS="796" VPOS="494" WIDTH="114" HEIGHT="36" CONTENT="remains"/><SP/>
            <String ID="W150" HPOS="935" VPOS="494" WIDTH="28" HEIGHT="36" CONTENT="in"/><SP/>
            <String ID="W151" HPOS="988" VPOS="494" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W152" HPOS="1058" VPOS="494" WIDTH="119" HEIGHT="36" CONTENT="country,"/><SP/>
            <String ID="W153" HPOS="1202" VPOS="494" WIDTH="52" HEIGHT="36" CONTENT="and"/><SP/>
            <String ID="W154" HPOS="1280" VPOS="494" WIDTH="20" HEIGHT="36" CONTENT="it"/>
          </TextLine>
          <TextLine ID="L29" HPOS="710" VPOS="539" WIDTH="590" HEIGHT="36">
            <String ID="W155" HPOS="710" VPOS="539" WIDTH="24" HEIGHT="36" CONTENT="is"/><SP/>
            <String ID="W156" HPOS="763" VPOS="539" WIDTH="46" HEIGHT="36" CONTENT="not"/><SP/>
            <String ID="W157" HPOS="837" VPOS="539" WIDTH="128" HEIGHT="36" CONTENT="expected"/><SP/>
            <String ID="W158" HPOS="994" VPOS="539" WIDTH="54" HEIGHT="36" CONTENT="that"/><SP/>
            <String ID="W159" HPOS="1077" VPOS="539" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W160" HPOS="1149" VPOS="539" WIDTH="92" HEIGHT="36" CONTENT="House"/><SP/>
            <String ID="W161" HPOS="1270" VPOS="539" WIDTH="30" HEIGHT="36" CONTENT="of"/>
          </TextLine>
          <TextLine ID="L30" HPOS="710" VPOS="584" WIDTH="525" HEIGHT="36">
            <String ID="W162" HPOS="710" VPOS="584" WIDTH="148" HEIGHT="36" CONTENT="Commons"/><SP/>
            <String ID="W163" HPOS="870" VPOS="584" WIDTH="56" HEIGHT="36" CONTENT="will"/><SP/>
            <String ID="W164" HPOS="937" VPOS="584" WIDTH="70" HEIGHT="36" CONTENT="meet"/><SP/>
            <String ID="W165" HPOS="1019" VPOS="584" WIDTH="66" HEIGHT="36" CONTENT="until"/><SP/>
            <String ID="W166" HPOS="1096" VPOS="584" WIDTH="139" HEIGHT="36" CONTENT="February."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B10" HPOS="710" VPOS="637" WIDTH="590" HEIGHT="180" LANG="en">
          <TextLine ID="L31" HPOS="746" VPOS="637" WIDTH="554" HEIGHT="36">
            <String ID="W167" HPOS="746" VPOS="637" WIDTH="53" HEIGHT="36" CONTENT="Mr."/><SP/>
            <String ID="W168" HPOS="811" VPOS="637" WIDTH="68" HEIGHT="36" CONTENT="John"/><SP/>
            <String ID="W169" HPOS="891" VPOS="637" WIDTH="92" HEIGHT="36" CONTENT="Bright"/><SP/>
            <String ID="W170" HPOS="994" VPOS="637" WIDTH="142" HEIGHT="36" CONTENT="addressed"/><SP/>
            <String ID="W171" HPOS="1148" VPOS="637" WIDTH="16" HEIGHT="36" CONTENT="a"/><SP/>
            <String ID="W172" HPOS="1176" VPOS="637" WIDTH="124" HEIGHT="36" CONTENT="crowded"/>
          </TextLine>
          <TextLine ID="L32" HPOS="710" VPOS="682" WIDTH="590" HEIGHT="36">
            <String ID="W173" HPOS="710" VPOS="682" WIDTH="116" HEIGHT="36" CONTENT="meeting"/><SP/>
            <String ID="W174" HPOS="851" VPOS="682" WIDTH="26" HEIGHT="36" CONTENT="at"/><SP/>
            <String ID="W175" HPOS="902" VPOS="682" WIDTH="168" HEIGHT="36" CONTENT="Manchester"/><SP/>
            <String ID="W176" HPOS="1094" VPOS="682" WIDTH="72" HEIGHT="36" CONTENT="upon"/><SP/>
            <String ID="W177" HPOS="1191" VPOS="682" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W178" HPOS="1260" VPOS="682" WIDTH="28" HEIGHT="36" CONTENT="re" SUBS_TYPE="HypPart1" SUBS_CONTENT="reform"/><HYP CONTENT="-"/>
          </TextLine>
          <TextLine ID="L33" HPOS="710" VPOS="727" WIDTH="590" HEIGHT="36">
            <String ID="W179" HPOS="710" VPOS="727" WIDTH="70" HEIGHT="36" CONTENT="form" SUBS_TYPE="HypPart2" SUBS_CONTENT="reform"/><SP/>
            <String ID="W180" HPOS="809" VPOS="727" WIDTH="30" HEIGHT="36" CONTENT="of"/><SP/>
            <String ID="W181" HPOS="868" VPOS="727" WIDTH="165" HEIGHT="36" CONTENT="Parliament."/><SP/>
            <String ID="W182" HPOS="1062" VPOS="727" WIDTH="42" HEIGHT="36" CONTENT="He"/><SP/>
            <String ID="W183" HPOS="1133" VPOS="727" WIDTH="56" HEIGHT="36" CONTENT="will"/><SP/>
            <String ID="W184" HPOS="1218" VPOS="727" WIDTH="82" HEIGHT="36" CONTENT="speak"/>
          </TextLine>
          <TextLine ID="L34" HPOS="710" VPOS="772" WIDTH="475" HEIGHT="36">
            <String ID="W185" HPOS="710" VPOS="772" WIDTH="62" HEIGHT="36" CONTENT="next"/><SP/>
            <String ID="W186" HPOS="784" VPOS="772" WIDTH="26" HEIGHT="36" CONTENT="at"/><SP/>
            <String ID="W187" HPOS="821" VPOS="772" WIDTH="152" HEIGHT="36" CONTENT="Edinburgh"/><SP/>
            <String ID="W188" HPOS="985" VPOS="772" WIDTH="52" HEIGHT="36" CONTENT="and"/><SP/>
            <String ID="W189" HPOS="1048" VPOS="772" WIDTH="137" HEIGHT="36" CONTENT="Glasgow."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B11" HPOS="710" VPOS="855" WIDTH="590" HEIGHT="45" LANG="en">
          <TextLine ID="L35" HPOS="920" VPOS="855" WIDTH="171" HEIGHT="36">
            <String ID="W190" HPOS="920" VPOS="855" WIDTH="171" HEIGHT="36" CONTENT="SHIPPING."/>
          </TextLine>
        </TextBlock>
        <TextBlock ID="B12" HPOS="710" VPOS="914" WIDTH="590" HEIGHT="360" LANG="en">
          <TextLine ID="L36" HPOS="746" VPOS="914" WIDTH="554" HEIGHT="36">
            <String ID="W191" HPOS="746" VPOS="914" WIDTH="56" HEIGHT="36" CONTENT="The"/><SP/>
            <String ID="W192" HPOS="829" VPOS="914" WIDTH="112" HEIGHT="36" CONTENT="steamer"/><SP/>
            <String ID="W193" HPOS="968" VPOS="914" WIDTH="70" HEIGHT="36" CONTENT="from"/><SP/>
            <String ID="W194" HPOS="1064" VPOS="914" WIDTH="68" HEIGHT="36" CONTENT="New"/><SP/>
            <String ID="W195" HPOS="1159" VPOS="914" WIDTH="74" HEIGHT="36" CONTENT="York"/><SP/>
            <String ID="W196" HPOS="1260" VPOS="914" WIDTH="28" HEIGHT="36" CONTENT="ar" SUBS_TYPE="HypPart1" SUBS_CONTENT="arrived"/><HYP CONTENT="-"/>
          </TextLine>
          <TextLine ID="L37" HPOS="710" VPOS="959" WIDTH="590" HEIGHT="36">
            <String ID="W197" HPOS="710" VPOS="959" WIDTH="74" HEIGHT="36" CONTENT="rived" SUBS_TYPE="HypPart2" SUBS_CONTENT="arrived"/><SP/>
            <String ID="W198" HPOS="810" VPOS="959" WIDTH="26" HEIGHT="36" CONTENT="at"/><SP/>
            <String ID="W199" HPOS="862" VPOS="959" WIDTH="142" HEIGHT="36" CONTENT="Liverpool"/><SP/>
            <String ID="W200" HPOS="1031" VPOS="959" WIDTH="36" HEIGHT="36" CONTENT="on"/><SP/>
            <String ID="W201" HPOS="1093" VPOS="959" WIDTH="117" HEIGHT="36" CONTENT="Sunday,"/><SP/>
            <String ID="W202" HPOS="1236" VPOS="959" WIDTH="64" HEIGHT="36" CONTENT="with"/>
          </TextLine>
          <TextLine ID="L38" HPOS="710" VPOS="1004" WIDTH="590" HEIGHT="36">
            <String ID="W203" HPOS="710" VPOS="1004" WIDTH="90" HEIGHT="36" CONTENT="ninety"/><SP/>
            <String ID="W204" HPOS="820" VPOS="1004" WIDTH="156" HEIGHT="36" CONTENT="passengers"/><SP/>
            <String ID="W205" HPOS="996" VPOS="1004" WIDTH="52" HEIGHT="36" CONTENT="and"/><SP/>
            <String ID="W206" HPOS="1068" VPOS="1004" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W207" HPOS="1132" VPOS="1004" WIDTH="78" HEIGHT="36" CONTENT="mails"/><SP/>
            <String ID="W208" HPOS="1230" VPOS="1004" WIDTH="70" HEIGHT="36" CONTENT="from"/>
          </TextLine>
          <TextLine ID="L39" HPOS="710" VPOS="1049" WIDTH="590" HEIGHT="36">
            <String ID="W209" HPOS="710" VPOS="1049" WIDTH="117" HEIGHT="36" CONTENT="Canada."/><SP/>
            <String ID="W210" HPOS="856" VPOS="1049" WIDTH="54" HEIGHT="36" CONTENT="She"/><SP/>
            <String ID="W211" HPOS="938" VPOS="1049" WIDTH="100" HEIGHT="36" CONTENT="reports"/><SP/>
            <String ID="W212" HPOS="1067" VPOS="1049" WIDTH="16" HEIGHT="36" CONTENT="a"/><SP/>
            <String ID="W213" HPOS="1111" VPOS="1049" WIDTH="100" HEIGHT="36" CONTENT="violent"/><SP/>
            <String ID="W214" HPOS="1240" VPOS="1049" WIDTH="60" HEIGHT="36" CONTENT="gale"/>
          </TextLine>
          <TextLine ID="L40" HPOS="710" VPOS="1094" WIDTH="590" HEIGHT="36">
            <String ID="W215" HPOS="710" VPOS="1094" WIDTH="42" HEIGHT="36" CONTENT="off"/><SP/>
            <String ID="W216" HPOS="772" VPOS="1094" WIDTH="44" HEIGHT="36" CONTENT="the"/><SP/>
            <String ID="W217" HPOS="836" VPOS="1094" WIDTH="74" HEIGHT="36" CONTENT="coast"/><SP/>
            <String ID="W218" HPOS="930" VPOS="1094" WIDTH="30" HEIGHT="36" CONTENT="of"/><SP/>
            <String ID="W219" HPOS="981" VPOS="1094" WIDTH="111" HEIGHT="36" CONTENT="Ireland."/><SP/>
            <String ID="W220" HPOS="1112" VPOS="1094" WIDTH="66" HEIGHT="36" CONTENT="Two"/><SP/>
            <String ID="W221" HPOS="1198" VPOS="1094" WIDTH="102" HEIGHT="36" CONTENT="vessels"/>
          </TextLine>
          <TextLine ID="L41" HPOS="710" VPOS="1139" WIDTH="590" HEIGHT="36">
            <String ID="W222" HPOS="710" VPOS="1139" WIDTH="78" HEIGHT="36" CONTENT="laden"/><SP/>
            <String ID="W223" HPOS="812" VPOS="1139" WIDTH="64" HEIGHT="36" CONTENT="with"/><SP/>
            <String ID="W224" HPOS="900" VPOS="1139" WIDTH="86" HEIGHT="36" CONTENT="wheat"/><SP/>
            <String ID="W225" HPOS="1010" VPOS="1139" WIDTH="70" HEIGHT="36" CONTENT="from"/><SP/>
            <String ID="W226" HPOS="1104" VPOS="1139" WIDTH="104" HEIGHT="36" CONTENT="Odessa"/><SP/>
            <String ID="W227" HPOS="1232" VPOS="1139" WIDTH="68" HEIGHT="36" CONTENT="have"/>
          </TextLine>
          <TextLine ID="L42" HPOS="710" VPOS="1184" WIDTH="590" HEIGHT="36">
            <String ID="W228" HPOS="710" VPOS="1184" WIDTH="46" HEIGHT="36" CONTENT="put"/><SP/>
            <String ID="W229" HPOS="783" VPOS="1184" WIDTH="56" HEIGHT="36" CONTENT="into"/><SP/>
            <String ID="W230" HPOS="867" VPOS="1184" WIDTH="150" HEIGHT="36" CONTENT="Marseilles"/><SP/>
            <String ID="W231" HPOS="1044" VPOS="1184" WIDTH="42" HEIGHT="36" CONTENT="for"/><SP/>
            <String ID="W232" HPOS="1114" VPOS="1184" WIDTH="107" HEIGHT="36" CONTENT="repairs,"/><SP/>
            <String ID="W233" HPOS="1248" VPOS="1184" WIDTH="52" HEIGHT="36" CONTENT="and"/>
          </TextLine>
          <TextLine ID="L43" HPOS="710" VPOS="1229" WIDTH="431" HEIGHT="36">
            <String ID="W234" HPOS="710" VPOS="1229" WIDTH="16" HEIGHT="36" CONTENT="a"/><SP/>
            <String ID="W235" HPOS="738" VPOS="1229" WIDTH="68" HEIGHT="36" CONTENT="third"/><SP/>
            <String ID="W236" HPOS="817" VPOS="1229" WIDTH="24" HEIGHT="36" CONTENT="is"/><SP/>
            <String ID="W237" HPOS="853" VPOS="1229" WIDTH="94" HEIGHT="36" CONTENT="ashore"/><SP/>
            <String ID="W238" HPOS="958" VPOS="1229" WIDTH="62" HEIGHT="36" CONTENT="near"/><SP/>
            <String ID="W239" HPOS="1032" VPOS="1229" WIDTH="109" HEIGHT="36" CONTENT="Lisbon."/>
          </TextLine>
        </TextBlock>
      </PrintSpace>
    </Page>
  </Layout>
</alto>
